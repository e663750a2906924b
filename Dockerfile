FROM python:3.11-slim-bookworm

# Mesa serves AMD and Intel GPUs, and `state` and `msaa` with none. NVIDIA's driver is mounted in, and needs EGL and Xext.
# The fonts are for SVG text that names Arial, Times or Courier.
RUN apt-get update \
    && apt-get install -y --no-install-recommends mesa-vulkan-drivers libvulkan1 libegl1 libxext6 fonts-liberation \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir '/src[heic,replicas]' \
    && useradd --create-home --uid 10001 compositor \
    && install -d -m 700 -o compositor /data

USER compositor
ENV COMPOSITOR_DATA_DIR=/data XDG_RUNTIME_DIR=/tmp NVIDIA_DRIVER_CAPABILITIES=graphics,utility
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["compositor"]
CMD ["serve", "--host", "0.0.0.0"]
