# docker build --target cpu .   (the default)
# docker build --target gpu .   (CUDA's libraries come from pip; the host gives only its driver)
FROM python:3.11-slim AS source
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY slgpn slgpn
COPY registry registry
COPY service service
COPY training training
RUN python -m venv /opt/slgpn

FROM source AS cpu-packages
RUN /opt/slgpn/bin/pip install --no-cache-dir --constraint constraints.txt ".[cpu,postgres]"

FROM source AS gpu-packages
RUN /opt/slgpn/bin/pip install --no-cache-dir --constraint constraints.txt ".[gpu,postgres]"

FROM python:3.11-slim AS runtime
RUN useradd --uid 10001 --create-home slgpn && install -d -o slgpn -m 700 /data
ENV PATH=/opt/slgpn/bin:$PATH SLGPN_DATA_DIR=/data SLGPN_HOST=0.0.0.0
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=8s --start-period=60s CMD ["python", "-m", "slgpn.service.probe"]
ENTRYPOINT ["slgpn"]
CMD ["serve"]

FROM runtime AS gpu
COPY --from=gpu-packages /opt/slgpn /opt/slgpn
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM runtime AS cpu
COPY --from=cpu-packages /opt/slgpn /opt/slgpn
