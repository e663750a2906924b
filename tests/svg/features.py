"""Pieces of SVG as today's programs write them. Each fills a square of 60, and `@` stands for a unique name."""

# ruff: noqa: E501
import base64
import io
import re
from functools import cache

from fontTools import subset
from fontTools.ttLib import TTFont
from fontTools.varLib.instancer import instantiateVariableFont

from compositor.text.fonts import BUILT_IN_FONT

BOX = 'x="10" y="14" width="40" height="30"'
XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'
RAMP = '<stop stop-color="#e03020"/><stop offset="1" stop-color="#2040d0"/>'
ARROW = 'd="M10 10H50L30 30V50H10Z"'


def styled(style, more=""):
    return f'<rect {BOX} {more} style="fill:#3080c0;{style}"/>'


def ruled(rules, body=f'<rect class="@" {BOX}/>'):
    return f"<style><![CDATA[{rules}]]></style>{body}"


def filtered(primitives):
    region = (
        'filterUnits="userSpaceOnUse" x="0" y="0" width="60" height="60" color-interpolation-filters="sRGB"'
    )
    return f'<filter id="@" {region}>{primitives}</filter><path {ARROW} fill="#d06020" filter="url(#@)"/>'


def text(style, words="Hag", more='x="4" y="38"'):
    """Otherwise Chromium fits the letters to the pixel grid, as its system is set up to."""
    return f'<text {more} text-rendering="geometricPrecision" style="font:24px Brand;{style}">{words}</text>'


@cache
def font_face(family="Brand"):
    font, subsetter = (
        TTFont(BUILT_IN_FONT),
        subset.Subsetter(subset.Options(layout_features=["kern", "tnum"])),
    )
    subsetter.populate(text="HAGhag 1!")
    subsetter.subset(font)
    font = instantiateVariableFont(font, {"opsz": 14, "wght": 300})
    font.flavor = "woff2"
    font.save(file := io.BytesIO())
    url = f"data:font/woff2;base64,{base64.b64encode(file.getvalue()).decode()}"
    return f"<style>@font-face{{font-family:'{family}';src:url({url}) format('woff2')}}</style>"


_COLORS = [
    "color(display-p3 0.8078 0.2549 0.1804)", "color(display-p3 0 1 0 / 50%)", "oklch(70% 0.15 200)",
    "oklab(0.6 0.1 -0.1)", "lab(50% 40 30)", "lch(60 50 120deg / .7)", "hwb(120 10% 20%)", "rgb(10 200 30 / 40%)",
    "hsl(0.3turn 80% 40%)", "hsla(200, 60%, 50%, .5)", "#0a58", "RebeccaPurple", "color(srgb-linear .2 .5 .1)",
    "color(a98-rgb .6 .3 .2)", "color(xyz .3 .2 .1)", "color-mix(in oklab, red 30%, blue)",
    "color-mix(in srgb, teal, transparent 40%)", "color-mix(in hsl longer hue, red, orange)",
    "light-dark(rgb(200, 30, 30), #121212)", "rgb(from teal b r g / 0.8)", "oklch(from gold calc(l - .2) c h)",
    "rgb(calc(100 + 50) 0 90)", "CanvasText", "nonsense", "rgb(1, 2)", "var(--missing)",
    "var(--missing, var(--neither, olive))", "url(#missing) orange", "url('#missing')", "initial",
]  # fmt: skip
_TRANSFORMS = [
    "transform:rotate(.05turn)", "transform:translate(10%, 4px) scale(80%)", "transform:skewX(12deg) translateY(1ex)",
    "transform:rotate(30deg);transform-origin:center;transform-box:fill-box", "rotate:10deg;translate:8px -4px;scale:.9",
    "transform:translate3d(4px, 6px, 0) rotateY(40deg)", "transform:scaleX(-1);transform-origin:30px 0",
    "transform:translateX(calc(1em - 20px))", "transform:rotate(20)", "transform:matrix(1, .2, 0, 1, 0, -4)",
    "stroke:red;stroke-width:8;scale:.5;transform-origin:right bottom;transform-box:stroke-box",
]  # fmt: skip
_CLIPS = [
    "circle()", "circle(40% at 30% 60%)", "ellipse(50% 30%)", "inset(10% 4px round 8px 2px)", "xywh(2px 2px 60% 50%)",
    "polygon(50% 0, 100% 100%, 0 100%)", "path('M0 0H30L0 30Z')", "rect(4px 30px 20px auto)", "url(#missing)",
    "circle(farthest-side at left top) fill-box",
]  # fmt: skip
_FILTERS = [
    "blur(3px)", "drop-shadow(4px 5px 2px oklch(40% .1 20))", "drop-shadow(rgba(0, 0, 0, .5) 0.3em 4px)",
    "grayscale(70%) brightness(1.3)", "sepia(1) hue-rotate(.3turn)", "invert(.8) contrast(150%) opacity(.6)",
    "saturate(2)", "url(#missing)",
]  # fmt: skip

DRAWN = {
    **{color: styled(f"fill:{color}") for color in _COLORS},
    **{transform: styled(transform) for transform in _TRANSFORMS},
    **{f"clip-path: {clip}": styled(f"stroke:#000;stroke-width:4;clip-path:{clip}") for clip in _CLIPS},
    **{f"filter: {each}": styled(f"stroke:#c33;stroke-width:12;filter:{each}") for each in _FILTERS},
    "wide-gamut stroke and stops": (
        '<linearGradient id="@"><stop stop-color="red" style="stop-color:color(display-p3 .9 .2 .1)"/>'
        '<stop offset="1" stop-color="oklch(.6 .1 250)"/></linearGradient>'
        + styled("fill:url('#@');stroke:#0a0;stroke:color(display-p3 0 .6 .2);stroke-width:6")
    ),
    "variables": ruled(":root{--@a:#c06;--@w:3px}.@{--b:var(--@a);fill:var(--b);stroke:#000;stroke-width:calc(var(--@w)*2)}"),
    "variable in an attribute": f'<g style="--ink:200 80 0"><rect {BOX} fill="rgb(var(--ink))"/></g>',
    "variables in a cycle": f'<g fill="teal">{styled("--a:var(--b);--b:var(--a);fill:var(--a)")}</g>',
    "variables through use": (
        '<symbol id="@" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1" style="fill:var(--c)" stroke="currentColor" '
        'stroke-width=".2"/></symbol><use href="#@" width="30" height="30" style="--c:red" color="blue"/>'
        '<use xlink:href="#@" x="30" y="20" width="30" height="40" style="--c:gold"/>'
    ),
    "selectors in use": ruled(".@ rect{fill:red}rect.@r{stroke:blue}", f'<defs><g class="@"><rect id="@" class="@r" {BOX}/></g></defs><use href="#@" fill="green"/>'),
    "currentColor": f'<g color="red" fill="currentColor"><rect {BOX} color="lab(60 -40 20)"/></g>',
    "important": ruled(".@{fill:green!important}#@{fill:red}", f'<rect id="@" class="@" {BOX} style="fill:blue"/>'),
    "selectors": ruled(
        ".@>:nth-child(2n):not(.x){fill:red}.@ [r^='1']~:is(circle,rect){stroke:blue}.@ :hover{fill:pink}",
        '<g class="@"><circle r="12" cx="14" cy="14"/><circle r="9" cx="44" cy="14"/><circle r="9" cx="30" cy="44"/></g>',
    ),
    "media": ruled(
        ".@{fill:red}@media (prefers-color-scheme:dark){.@{fill:white}}@media print{.@{opacity:.2}}"
        "@media screen and (min-width:50px){.@{stroke:blue}}@media (9000px<=width){.@{display:none}}"
    ),
    "supports": ruled("@supports (fill:color(display-p3 1 1 1)){.@{fill:teal}}@supports not (fill:red){.@{opacity:0}}"),
    "layers and nesting": ruled("@layer a,b;@layer b{.@{fill:green}}@layer a{rect.@{fill:red}}g{& .@{stroke:blue}}"),
    "geometry in CSS": ruled(".@{x:4px;width:calc(2em + 10px);rx:8px}path.@{d:path('M0 50H60V60Z')}", f'<rect class="@" {BOX}/><path class="@"/>'),
    "units": '<rect x=".5rem" y="2mm" width="30pt" height="2em" stroke="red" stroke-width="0.2em" fill="none"/>',
    "pathLength": '<circle cx="30" cy="30" r="20" fill="none" stroke="red" stroke-width="8" pathLength="100" stroke-dasharray="70 100"/>',
    "non-scaling-stroke": '<g transform="scale(5)"><path d="M2 2H10V10Z" fill="none" stroke="#000" stroke-width="2" vector-effect="non-scaling-stroke"/></g>',
    "stretched non-scaling-stroke": (
        '<svg width="60" height="60" viewBox="0 0 10 2" preserveAspectRatio="none"><ellipse cx="5" cy="1" rx="4" ry=".7" '
        'fill="gold" stroke="#000" style="stroke-width:3px;vector-effect:non-scaling-stroke"/></svg>'
    ),
    "nested svg": f'<svg x="8" y="8" width="40" height="30" viewBox="10 10 30 30" opacity=".6" transform="rotate(8)"><path {ARROW}/></svg>',
    "transform attribute": f'<path {ARROW} transform="rotate(20,30,30)translate(2 1) , skewY(4)"/>',
    "paint order": styled("stroke:gold;stroke-width:12;paint-order:stroke;stroke-linejoin:arcs"),
    "blend": f'<g style="isolation:isolate">{styled("")}<path {ARROW} fill="orange" style="mix-blend-mode:multiply"/></g>',
    "mask": f'<mask id="@" style="mask-type:alpha"><circle cx="30" cy="30" r="18"/></mask>{styled("mask:url(#@)")}',
    "missing mask": styled("mask:url(#missing)"),
    "Illustrator's clip": f'<defs><path id="@a" {ARROW}/></defs><clipPath id="@"><use xlink:href="#@a" style="overflow:visible"/></clipPath>{styled("clip-path:url(#@)")}',
    "pattern": '<pattern id="@" width="10" height="10" patternUnits="userSpaceOnUse"><rect width="6" height="10" style="fill:hwb(20 0% 0%)"/></pattern>' + styled("fill:url(#@)"),
    "gradient template": f'<linearGradient id="@a">{RAMP}</linearGradient><radialGradient id="@" xlink:href="#@a" fr=".2" gradientTransform="scale(1 .8)"/>' + styled("fill:url(#@)"),
    "linearRGB": f'<linearGradient id="@" color-interpolation="linearRGB">{RAMP}</linearGradient>' + styled("fill:url(#@)"),
    "markers": (
        '<marker id="@" orient="auto-start-reverse" refY="2" style="overflow:visible"><path d="M0 0L4 2L0 4Z" '
        'fill="context-stroke"/></marker><g style="marker:url(#@)" stroke="teal" stroke-width="3"><path d="M16 20L44 30"/>'
        '<rect x="20" y="44" width="20" height="6"/></g>'
    ),
    "Figma's shadow": filtered(
        '<feFlood flood-opacity="0" result="a"/><feMorphology in="SourceAlpha" operator="dilate" radius="3"/><feOffset dy="3"/>'
        '<feGaussianBlur stdDeviation="1.5"/><feBlend in2="a" result="b"/><feBlend in="SourceGraphic" in2="b"/>'
    ),
    "feMorphology": filtered('<feMorphology radius="2"/>'),
    "feDropShadow": filtered('<feDropShadow dx="4" dy="4" stdDeviation="1" style="flood-color:oklch(.5 .2 260)"/>'),
    "feDisplacementMap": filtered('<feFlood flood-color="#c08080"/><feDisplacementMap in="SourceGraphic" scale="16" xChannelSelector="R" yChannelSelector="G"/>'),
    "feTurbulence": filtered('<feTurbulence baseFrequency=".04" type="fractalNoise"/><feComposite in2="SourceAlpha" operator="in"/>'),
    "feImage": '<defs><circle id="@c" cx="30" cy="30" r="20" fill="lch(50 40 20)"/></defs>' + filtered('<feImage href="#@c"/>'),
    "feComposite lighter": filtered('<feOffset dx="6"/><feComposite in2="SourceGraphic" operator="lighter"/>'),
    "draw.io's notice": (
        f'{styled("")}<switch><g requiredFeatures="http://www.w3.org/TR/SVG11/feature#Extensibility"/>'
        '<a xlink:href="https://example.com"><text y="20">Text is not SVG</text></a></switch>'
    ),
    "Illustrator's switch": f'<switch><foreignObject requiredExtensions="http://ns.adobe.com/AdobeIllustrator/10.0/">data</foreignObject>{styled("")}</switch>',
    "languages": f'<switch><path systemLanguage="de" {ARROW}/><rect systemLanguage="fr, en-US" {BOX}/></switch>',
    "hidden": (
        f'<g style="display:none"><foreignObject><p {XHTML}>Hi</p></foreignObject><image href="a.png"/></g>'
        '<text visibility="hidden" font-family="Missing">猫</text><defs><text>猫</text></defs>'
        f'<g opacity="0"><text font-family="Missing">a</text></g>{styled("")}'
    ),
    "embedded font": text(""),
    "italics": text("font-style:italic"),
    "bold": text("font-weight:bold"),
    "font fallback": text("font-family:Missing,'Brand',serif;fill:oklch(.5 .2 30)"),
    "spans": text("font-size:16px", 'H <tspan dy="6" font-size="150%" fill="red">a</tspan>\n g'),
    "text-transform": text("text-transform:uppercase;font-size:18px;letter-spacing:.1em"),
    "white-space": text("white-space:pre;font-size:16px", " H   a"),
    "anchor and baseline": text("text-anchor:middle;dominant-baseline:central", "<tspan>Hag</tspan>", 'x="30" y="30"'),
    "right to left": text("direction:rtl", "Ha!", 'x="56" y="38"'),
    "font features": text("font-variant-numeric:tabular-nums;font-size:20px", "1111"),
    "underline": text("text-decoration:underline solid", "Ha"),
    "textPath": '<path id="@" d="M6 50L56 20" fill="none"/>' + text("", '<textPath href="#@">Hag</textPath>', ""),
    "textLength": text("", "Ha", 'x="4" y="38" textLength="52"'),
    "installed font": text("font:italic bold 22px 'DejaVu Serif'"),
}  # fmt: skip

REFUSED = {
    "foreignObject": f'<foreignObject width="60" height="60"><div {XHTML}>Hi</div></foreignObject>',
    "conic-gradient": f'<foreignObject width="60" height="60"><div {XHTML} style="background:conic-gradient(red,blue);height:100%"/></foreignObject>',
    "backdrop-filter": f'<foreignObject width="60" height="60"><div {XHTML} style="backdrop-filter:blur(2px);height:100%"/></foreignObject>',
    "text in a foreignObject": f'<switch><foreignObject><div {XHTML}>A long label</div></foreignObject><text>A lo...</text></switch>',
    "Missing Grotesk": text("font-family:Missing Grotesk"),
    "text-shadow": text("text-shadow:2px 2px red"),
    "small-caps": text("font-variant:small-caps"),
    "plus-lighter": styled("mix-blend-mode:plus-lighter"),
    "perspective": styled("transform:perspective(50px) rotateY(30deg)"),
    "CSS mask": styled("mask-image:linear-gradient(black, transparent)"),
    "meshgradient": '<meshgradient id="@"/>' + styled("fill:url(#@)"),
    "<animate>": f'<rect {BOX}><animate attributeName="x" to="0" dur="1s"/></rect>',
    "@keyframes": ruled("@keyframes in{to{opacity:1}}.@{opacity:0;animation:1s in forwards}"),
}  # fmt: skip

ROOTS = [
    "",
    'transform="scale(-1,1)"',
    'style="transform:rotate(90deg) scale(.8);background:lab(90 0 20)"',
    'viewBox="-10 -10 140 140" fill="color(display-p3 .1 .5 .3)" style="font-size:20px"',
    'viewBox="0 0 130 130" style="clip-path:circle(50%)" opacity=".7"',
    'style="background-color:light-dark(#fff, #121212);color-scheme:light dark"',
    'style="background:gold;opacity:.5"',
    'viewBox="0 0 150 150" style="filter:drop-shadow(4px 4px 0 red)"',
]


def document(pieces, root=""):
    """Up to four, each in a quarter of the canvas."""
    body = "".join(
        f'<g transform="translate({at % 2 * 60} {at // 2 * 60})">{re.sub(_NAME, f"n{at}", piece)}</g>'
        for at, piece in enumerate(pieces)
    )
    names = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return (
        f'<svg {names} width="120" height="120" {root}>{font_face() * ("Brand" in body)}{body}</svg>'.encode()
    )


_NAME = "@(?!media|supports|layer|keyframes)"
