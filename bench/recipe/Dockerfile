# The usual recipe's image. All that can be installed ahead is, and Reward Kit's wheels lie ready for uvx.
FROM node:22-bookworm
COPY bootstrap.sh conda.py /tmp/
RUN bash /tmp/bootstrap.sh /opt/uv \
 && echo "python=3.12 pip" >/tmp/python.txt \
 && /opt/uv/rattler/bin/python -I /tmp/conda.py /tmp/python.txt /opt/python \
 && /opt/python/bin/pip wheel --quiet --wheel-dir /opt/wheels harbor-rewardkit==0.1.4 \
 && mkdir /etc/uv && printf 'no-index = true\nfind-links = ["/opt/wheels"]\n' >/etc/uv/uv.toml
RUN npm install --global mcp-remote@0.18.3
COPY demo-mcp-proxy.sh /usr/local/bin/demo-mcp-proxy
ENV PATH=/opt/uv/bin:/opt/python/bin:$PATH
WORKDIR /app
