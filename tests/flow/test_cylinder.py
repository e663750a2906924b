import numpy as np
import pytest

from compositor import InvalidInput

WIDTH, HEIGHT, LEFT, TOP = 360, 100, 20, 60


def scene(**warp):
    label = {"fill": "red", "x": LEFT, "y": TOP, "width": WIDTH, "height": HEIGHT, "warp": warp}
    return {"width": 400, "height": 220, "layers": [label]}


@pytest.mark.parametrize(("angle", "tilt"), [(140, 10), (60, 0), (180, -25), (300, 30), (360, 0)])
def test_each_pixel_shows_the_point_that_a_ray_meets(compositor, angle, tilt):
    radius, tilt_radians = WIDTH / np.radians(angle), np.radians(tilt)
    y, x = np.mgrid[:220, :400] + 0.5
    sine = (x - LEFT - WIDTH / 2) / radius
    around = np.arcsin(sine.clip(-1, 1))
    u = WIDTH / 2 + radius * around
    sag = radius * (np.cos(around) - 1) * np.sin(tilt_radians)
    v = HEIGHT / 2 + (y - TOP - HEIGHT / 2 - sag) / np.cos(tilt_radians)
    depth_inside = np.minimum.reduce([(1 - abs(sine)) * radius, u, WIDTH - u, v, HEIGHT - v])

    wrapped = scene(cylinder={"angle": angle, "tilt": tilt})
    alpha = compositor.render(wrapped).array[..., 3]
    assert (alpha[depth_inside > 4] == 255).all() and not alpha[depth_inside < -4].any()
    assert alpha.sum() / 255 == pytest.approx((depth_inside > 0).sum(), rel=0.01)
    for row, column in np.random.default_rng(0).permutation(np.argwhere(depth_inside > 4))[:6].tolist():
        hit = compositor.pick(wrapped, column, row)
        assert (hit.u, hit.v) == pytest.approx((u[row, column], v[row, column]), abs=0.3)


@pytest.mark.parametrize("warp", [{}, {"cylinder": {}, "points": [[[0, 0]] * 4] * 4}])
def test_a_warp_is_one_or_the_other(compositor, warp):
    with pytest.raises(InvalidInput, match="cylinder"):
        compositor.render(scene(**warp))
