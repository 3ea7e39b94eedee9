"""Serves on a free loopback port, prints the address, and ends when standard input does."""

import logging
import sys

from moto.moto_server.threaded_moto_server import ThreadedMotoServer

from . import account, alarms, billing, changesets, clusters, database, network, resources, storage, topics

if __name__ == "__main__":
    for part in (account, alarms, billing, changesets, clusters, database, network, resources, storage, topics):
        part.install()
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    host, port = server.get_host_and_port()
    print(f"http://{host}:{port}", flush=True)
    sys.stdin.read()
