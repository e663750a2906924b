from tests.production.helpers import metric
from tests.servers import until
from tests.service.pictures import noise, png


def test_a_request_shows_in_its_headers_the_log_and_the_metrics(server):
    drawn_before = metric(server, "compositor_stage_seconds_count", stage="draw")
    created = server.http.post("/v1/scenes", files={"f": png(noise(70))})
    answer = server.http.get(
        f"{created.headers['location']}/image?scale=0.75", headers={"X-Request-ID": "mine-1"}
    )

    spent = dict(entry.split(";dur=") for entry in answer.headers["server-timing"].split(", "))
    assert set(spent) >= {"queue", "store", "plan", "draw", "encode", "total"}
    assert 0 < float(spent["draw"]) + float(spent["encode"]) < float(spent["total"])

    assert answer.headers["x-request-id"] == "mine-1"
    (line,) = until(lambda: [line for line in server.events("request") if line["request_id"] == "mine-1"])
    assert (line["route"], line["scene"], line["status"]) == ("get_image", created.json()["id"], 200)
    assert "scale" not in str(line)

    assert metric(server, "compositor_stage_seconds_count", stage="draw") == drawn_before + 1
    assert metric(server, "compositor_requests_total", route="get_image", status="200") >= 1
    assert metric(server, "compositor_image_cache_bytes") >= 32 * 32 * 4
    adapter = server.http.get("/readyz").json()["adapter"]["name"]
    assert metric(server, "compositor_adapter_info", name=adapter) == 1


def test_callers_cannot_write_into_the_log_or_add_metrics(server):
    answer = server.http.request("PROPFIND", "/v1/my-own-words", headers={"X-Request-ID": 'my-own-words"}'})
    until(lambda: answer.headers["x-request-id"] in server.log)
    assert "my-own-words" not in server.log + server.http.get("/metrics").text
