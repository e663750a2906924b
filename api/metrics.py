"""What `/metrics` shows."""

from collections.abc import Iterator, Mapping

from compositor.api.helpers.balancer import Balancer
from compositor.api.queue import Queue
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.registry import Collector

from compositor.service import Service

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics(Collector):
    def __init__(self, service: Service, queue: Queue, helpers: Balancer, restarts: int) -> None:
        self.registry = registry = CollectorRegistry()
        self._engine, self._queue, self._helpers, self._restarts = service.engine, queue, helpers, restarts
        self._requests = Counter(
            "compositor_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self._durations = Histogram(
            "compositor_request_seconds", "Time to answer.", ["route"], buckets=_SECONDS, registry=registry
        )
        self._stages = Histogram(
            "compositor_stage_seconds", "Time in a stage.", ["stage"], buckets=_SECONDS, registry=registry
        )
        ProcessCollector(registry=registry)
        registry.register(self)

    def record(self, route: str, status: int, total: float, stages: Mapping[str, float]) -> None:
        self._requests.labels(route, status).inc()
        self._durations.labels(route).observe(total)
        for name, seconds in stages.items():
            self._stages.labels(name).observe(seconds)

    def collect(self) -> Iterator[Metric]:
        """The figures that are read off at the time of asking."""
        jobs = GaugeMetricFamily("compositor_jobs", "Requests in hand.", labels=["lane", "state"])
        for name, lane in self._queue.lanes.items():
            jobs.add_metric([name, "waiting"], lane.waiting + len(lane.aside))
            jobs.add_metric([name, "working"], len(lane.working))
        yield jobs
        yield GaugeMetricFamily("compositor_queue_bytes", "Bodies in hand.", self._queue.bytes_held)
        yield GaugeMetricFamily(
            "compositor_processes", "The worker and its helpers.", 1 + len(self._helpers.pool.ready)
        )
        caches = self._helpers.caches()
        yield GaugeMetricFamily("compositor_image_cache_bytes", "Decoded images.", caches["image_bytes"])
        yield CounterMetricFamily("compositor_image_cache_hits", "Look-ups that hit.", caches["hits"])
        yield CounterMetricFamily("compositor_image_cache_misses", "Look-ups that missed.", caches["misses"])
        yield GaugeMetricFamily("compositor_texture_bytes", "Textures kept.", caches["texture_bytes"])
        yield CounterMetricFamily("compositor_restarts", "Workers replaced.", self._restarts)
        adapter = {name: str(value) for name, value in self._engine.adapter()}
        yield InfoMetricFamily("compositor_adapter", "What it draws on.", adapter)
