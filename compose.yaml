# COMPOSITOR_API_KEY=... docker compose up --detach
services:
  compositor:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 95s # queue_timeout and request_timeout together, and a little more
    ports:
      - 127.0.0.1:8000:8000 # Put a proxy with TLS in front of it.
    environment:
      COMPOSITOR_API_KEY: ${COMPOSITOR_API_KEY:?set it to a secret, such as one from openssl rand -hex 32}
      # Passed on if they are set.
      COMPOSITOR_DATABASE_URL:
      COMPOSITOR_BUCKET_URL:
      COMPOSITOR_MAX_CONNECTIONS:
      COMPOSITOR_MAX_REVISIONS:
      COMPOSITOR_CORS_ORIGINS:
      COMPOSITOR_LOG_LEVEL:
      COMPOSITOR_ALLOWED_HOSTS:
      COMPOSITOR_URL_TIMEOUT:
      COMPOSITOR_URL_CACHE_BYTES:
      COMPOSITOR_MAX_PROCESSES:
      COMPOSITOR_MAX_JOBS:
      COMPOSITOR_MAX_QUEUE:
      COMPOSITOR_MAX_QUEUE_BYTES:
      COMPOSITOR_QUEUE_TIMEOUT:
      COMPOSITOR_REQUEST_TIMEOUT:
      COMPOSITOR_STUCK_TIMEOUT:
      COMPOSITOR_BACKEND:
      COMPOSITOR_ADAPTER:
      COMPOSITOR_MAX_TEXTURE_SIDE:
      COMPOSITOR_IMAGE_CACHE_BYTES:
      COMPOSITOR_TEXTURE_CACHE_BYTES:
      COMPOSITOR_FRAME_CACHE_BYTES:
      COMPOSITOR_MAX_UPLOAD_BYTES:
      COMPOSITOR_MAX_IMAGE_PIXELS:
      COMPOSITOR_MAX_REQUEST_BYTES:
      COMPOSITOR_MAX_OUTPUT_PIXELS:
      COMPOSITOR_MAX_ANIMATION_PIXELS:
      COMPOSITOR_MAX_OUTPUT_SIDE:
      COMPOSITOR_MAX_LAYERS:
      COMPOSITOR_MAX_GROUP_DEPTH:
      COMPOSITOR_MAX_VARIANTS:
      COMPOSITOR_MAX_SCENE_BYTES:
      COMPOSITOR_MAX_DECODED_BYTES:
      COMPOSITOR_MAX_WORK:
      COMPOSITOR_MAX_BLUR:
      AWS_ENDPOINT_URL:
      AWS_ALLOW_HTTP:
      AWS_REGION:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_SESSION_TOKEN:
    volumes:
      - data:/data
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]

volumes:
  data:
