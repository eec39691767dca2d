FROM python:3.11-slim
WORKDIR /opt/marutsuke
COPY . .
# With --build-arg FLAGS=--gpu, torch comes with its CUDA libraries. The host brings the driver.
ARG FLAGS=""
RUN PIP_NO_CACHE_DIR=1 python run.py $FLAGS --help \
    && useradd --create-home --uid 1000 marutsuke \
    && install -d -m 700 -o marutsuke /data
USER 1000
ENV PATH=/opt/marutsuke/.venv/bin:$PATH \
    HF_HOME=/data/hub \
    MARUTSUKE_DATA_DIR=/data \
    MARUTSUKE_HOST=0.0.0.0 \
    MARUTSUKE_LOG_LEVEL=info
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["marutsuke"]
CMD ["serve", "--no-browser"]
