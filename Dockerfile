FROM python:3.11-slim-bookworm

# Mesa serves AMD and Intel GPUs, and `state` and `msaa` with none. NVIDIA's driver is mounted in, and needs EGL and Xext.
# Noto has the characters that other fonts lack. Liberation is for SVG text that names Arial, Times or Courier.
RUN apt-get update \
    && apt-get install -y --no-install-recommends mesa-vulkan-drivers libvulkan1 libegl1 libxext6 \
        fonts-noto-core fonts-noto-cjk fonts-liberation \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
# Group 0 may write to /data, since that is the group of a user that has no entry in /etc/passwd.
RUN pip install --no-cache-dir '/src[heic,models,replicas]' \
    && python -m compositor.devices.cpu.precompile \
    && rm -rf /root/.cache \
    && useradd --uid 10001 compositor \
    && install -d -m 770 -o compositor -g 0 /data

# By number, or Kubernetes cannot tell that it is not root.
USER 10001
ENV COMPOSITOR_DATA_DIR=/data XDG_CACHE_HOME=/data/cache XDG_RUNTIME_DIR=/tmp NVIDIA_DRIVER_CAPABILITIES=graphics,utility
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["compositor"]
CMD ["serve", "--host", "0.0.0.0"]
