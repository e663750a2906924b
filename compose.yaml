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
      # Passed on if they are set, for shared storage.
      COMPOSITOR_DATABASE_URL:
      COMPOSITOR_BUCKET_URL:
      AWS_ENDPOINT_URL:
      AWS_REGION:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
    volumes:
      - data:/data
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]

volumes:
  data:
