FROM debian:12-slim

# The packages come first, so that a new version of tightbound does not install them again.
COPY requirements.txt /opt/
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates libseccomp2 python3-venv \
    && python3 -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir --prefer-binary --requirement /opt/requirements.txt

# Laid out like a checkout, apart from the libraries that student code may read.
COPY autograder /opt/tightbound/autograder
RUN /opt/venv/bin/python -m compileall -q /opt/tightbound
WORKDIR /opt/tightbound/autograder
ENTRYPOINT ["/opt/venv/bin/python", "-X", "utf8", "-m", "tightbound"]
