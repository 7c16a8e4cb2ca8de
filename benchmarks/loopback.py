"""A Ray cluster of two nodes and an S3 server, which listen and connect on this machine only."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import ray
from moto.server import ThreadedMotoServer
from pyarrow.fs import S3FileSystem
from ray.cluster_utils import Cluster

from moodline.scoring.cluster import NO_TPU, on_loopback


@contextmanager
def two_nodes() -> Iterator[Cluster]:
    """Each has one core. This process joins the cluster."""
    node = {"num_cpus": 1, "num_gpus": 0, "resources": NO_TPU, "object_store_memory": 2**27}
    with on_loopback():
        cluster = Cluster()
        try:
            cluster.add_node(**node, include_dashboard=False)
            cluster.add_node(**node)
            ray.init(cluster.address, logging_level=logging.ERROR, log_to_driver=False)
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()


@contextmanager
def bucket(name: str) -> Iterator[S3FileSystem]:
    """s3://name, for this process and those that it starts. No real credentials are looked for."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    address = "http://{}:{}".format(*server.get_host_and_port())
    settings = {
        "AWS_ENDPOINT_URL_S3": address,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    try:
        with patch.dict(os.environ, settings):
            system = S3FileSystem(
                endpoint_override=address, region="us-east-1", allow_bucket_creation=True
            )
            system.create_dir(name)
            yield system
    finally:
        server.stop()
