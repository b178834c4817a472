"""Mosec with dynamic batching, and orjson in the place of its default parser."""

import orjson
from mosec import Server, Worker

from benchmarks.peers.models import chosen


class Diagnose(Worker):
    def __init__(self):
        super().__init__()
        self.diagnose = chosen()

    def deserialize(self, data):
        return orjson.loads(data)

    def serialize(self, data):
        return orjson.dumps(data)

    def forward(self, requests):
        return self.diagnose([request["signal"] for request in requests])


if __name__ == "__main__":
    server = Server()
    server.append_worker(Diagnose, max_batch_size=16, max_wait_time=2, route="/diagnose")
    server.run()
