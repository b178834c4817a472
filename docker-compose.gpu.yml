# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up
# This demands CUDA: without a working GPU, the container does not start.
services:
  slgpn:
    build:
      target: gpu
    environment:
      SLGPN_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
