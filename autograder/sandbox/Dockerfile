# For grading where the system cannot confine code, such as on macOS or Windows.
# The build context is the `autograder` package's folder. `autograder grade` prints the commands.
FROM python:3.12-slim

# The course's libraries, as in --build-arg EXTRA="scipy==1.17.1".
ARG EXTRA=""
RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir $EXTRA \
    beautifulsoup4 flask flask-wtf jinja2 latex2mathml markdown-it-py matplotlib \
    mdit-py-plugins msgspec numpy openpyxl packaging pandas pyseccomp \
    pygments pytest python-dateutil pyyaml rich typer tzdata waitress

COPY . /opt/grader/autograder
ENV PYTHONPATH=/opt/grader PYTHONSAFEPATH=1
# SQLite's write-ahead log needs shared memory, which a folder shared with a container may lack.
ENV AUTOGRADER_SHARED_DISK=1
# Everything is mounted below /staff. Folders shared from a Mac may ignore their own modes,
# so without Landlock it is this one that keeps the throwaway user out.
RUN python -m compileall -q /opt/grader && mkdir -m 750 /staff
ENTRYPOINT ["sh", "/opt/grader/autograder/sandbox/entry.sh"]
