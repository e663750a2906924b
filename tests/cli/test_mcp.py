"""The SDK's own client, against `compositor mcp`."""

import asyncio
import base64
import json
import re

from mcp import Client, StdioServerParameters

from compositor import Compositor, Layer, Scene
from compositor.scene.guide import guide
from tests.servers import COMMAND, environment
from tests.service.pictures import BLUE, RED, at, decoded, png, solid


def talking(folder, conversation, **settings):
    async def run():
        command = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], "mcp", str(folder)], env=environment(**settings)
        )
        async with Client(command) as client:
            await conversation(client)

    asyncio.run(run())


async def said(client, tool, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result.content[-1].text
    return result.content[-1].text


def test_an_agent_draws_a_faulty_scene_reads_the_findings_and_mends_it(tmp_path):
    (tmp_path / "lamp.jpg").write_bytes(png(solid(BLUE, 600, 630)))

    async def conversation(client):
        tools = {tool.name for tool in (await client.list_tools()).tools}
        assert tools == {"guide", "draw", "check", "pick", "describe", "batch"}
        scene = json.loads(re.search(r"```json(.*?)```", await said(client, "guide"), re.DOTALL)[1])
        assert "`blur`" in await said(client, "guide", topic="Shadow")
        (title := scene["layers"][1])["colour"] = "#eee"
        assert "did you mean 'color'" in await said(client, "draw", True, scene=scene)

        title["color"] = title.pop("colour")
        assert "layer 'title': contrast" in await said(client, "draw", scene=scene)
        assert "contrast" in await said(client, "check", scene=scene)
        title["color"] = "black"
        picture, text = (await client.call_tool("draw", {"scene": scene, "save_as": "out/card.png"})).content
        assert text.text == "600x315. Findings: none."
        assert at(seen := decoded(base64.b64decode(picture.data)), 9, 9) == BLUE
        assert (seen == decoded((tmp_path / "out/card.png").read_bytes())).all()
        assert "there already" in await said(client, "draw", True, scene=scene, save_as="new/../out/card.png")
        assert "shown at 50%" in await said(client, "draw", scene=scene, size="2048x600")

        (tmp_path / "card.json").write_text(json.dumps(scene))
        assert json.loads(await said(client, "pick", scene="card.json", x=9, y=9))[0]["layer"] == "photo"
        assert "name" in json.loads(await said(client, "describe", scene="card.json"))["data"]["properties"]
        rows = [{"name": "Desk"}, {"name": "\u0378"}]
        report = await said(
            client, "batch", scene="card.json", rows=rows, out="cards", options={"name": "{name}"}
        )
        assert report.startswith("1 drawn, 0 kept from before, 1 failed.\nrow 2")
        assert (tmp_path / "cards/Desk.png").exists()

    talking(tmp_path, conversation)


def test_nothing_outside_its_folders_is_read_or_written(tmp_path):
    (inside := tmp_path / "open").mkdir()
    (secret := tmp_path / "secret.png").write_bytes(png(solid(RED)))
    (tmp_path / "secret.json").write_text(
        json.dumps(plain := {"width": 9, "height": 9, "layers": [{"fill": "red"}]})
    )
    (tmp_path / "secret.csv").write_text("layer-1.x\n1")
    (inside / "link").symlink_to(tmp_path)
    (inside / "labelled").mkdir()
    (inside / "labelled/images").symlink_to(tmp_path)
    with Compositor(data_dir=tmp_path / "data") as owner:
        asset = owner.upload(secret).id
    before = sorted(tmp_path.iterdir())

    async def conversation(client):
        rows = [{"layer-1.x": 1}]
        for tool, arguments in [
            *(
                ("draw", {"scene": {"layers": [{"image": name}]}})
                for name in (str(secret), "../secret.png", "link/secret.png")
            ),
            ("draw", {"scene": plain | {"layers": [{"text": "a", "font": "../secret.png"}]}}),
            ("draw", {"scene": "../secret.json"}),
            ("draw", {"scene": plain, "save_as": "link/new.png"}),
            ("batch", {"scene": plain, "rows": "../secret.csv", "out": "out"}),
            ("batch", {"scene": plain, "rows": rows, "out": "../new"}),
            ("batch", {"scene": plain, "rows": rows, "out": "labelled", "options": {"labels": "yolo"}}),
            ("batch", {"scene": plain, "rows": rows, "out": "out", "options": {"profile": str(secret)}}),
        ]:
            assert "not within the folders" in await said(client, tool, True, **arguments)
        assert "no asset" in await said(client, "draw", True, scene={"layers": [{"image": asset}]})
        many = [{"layer-1.mask.image": str(secret)}] * 300
        assert (await said(client, "batch", scene=plain, rows=[*many, *rows], out="out")).startswith(
            "1 drawn"
        )

    talking(inside, conversation, data_dir=tmp_path / "data")
    assert sorted(tmp_path.iterdir()) == before


def test_the_guide_names_every_field_and_is_short(server):
    names = set(re.findall(r"\w+", guide()))
    assert {*Scene.model_fields, *Layer.model_fields} - names == {"kept_fonts", "kept_estimates", "raster"}
    assert len(guide()) < 8000  # Tokenizers take more than three characters to a token.
    assert server.http.get("/llms.txt").text.startswith(guide())
