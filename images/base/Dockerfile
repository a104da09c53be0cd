FROM node:22-bookworm

# In the order of how seldom they change: the installer, the base layer, the apps' layers, the project's scripts.
COPY toolbox/ /opt/connector-evals/installer/
COPY layers/base/ /opt/connector-evals/layers/base/
RUN bash /opt/connector-evals/installer/image.sh base

COPY layers/ /opt/connector-evals/layers/
RUN bash /opt/connector-evals/installer/image.sh others

# COPY needs one source that exists, and the patterns may match nothing.
COPY Dockerfile wrapper[s] /opt/connector-evals/wrappers/
COPY Dockerfile *.sh /opt/connector-evals/commands/

ENV PATH=/usr/local/bin:/opt/connector-evals/runtime/bin:/opt/connector-evals/toolbox/base/bin:/opt/connector-evals/toolbox/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin \
    LANG=C.UTF-8
RUN bash /opt/connector-evals/installer/image.sh commands

WORKDIR /app
