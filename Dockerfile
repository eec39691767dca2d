FROM python:3.11-slim
WORKDIR /opt/marutsuke
COPY . .
# Build with --build-arg FLAGS=--gpu for a worker that has a GPU.
ARG FLAGS=""
RUN PIP_NO_CACHE_DIR=1 python run.py $FLAGS --help \
    && useradd --create-home marutsuke \
    && install -d -m 700 -o marutsuke /data
USER marutsuke
ENV PATH=/opt/marutsuke/.venv/bin:$PATH MARUTSUKE_DATA_DIR=/data HF_HOME=/data/hub
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["marutsuke"]
CMD ["serve", "--host", "0.0.0.0", "--no-browser"]
