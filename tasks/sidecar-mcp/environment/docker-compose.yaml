# With no Dockerfile beside this file, `main` is the base image.
services:
  main:
    depends_on:
      mcp-server:
        condition: service_healthy

  mcp-server:
    build: ./mcp-server
    healthcheck:
      test: ["CMD", "curl", "--fail", "--silent", "http://localhost:8000/health"]
      interval: 0.5s
      retries: 120
