"""Names the kinds of file that people give for a picture by mistake."""

import re

_KINDS = {
    rb"\s*%PDF": "a PDF",
    rb"%!PS|\xc5\xd0\xd3\xc6": "a PostScript or EPS file",
    rb"8BPS": "a Photoshop document, which is imported as a scene and is not an image",
    rb"PK.{28}mimetypeimage/openraster": "an OpenRaster document, which is imported as a scene and is not an image",
    rb"gimp xcf": "a GIMP document",
    rb"PK.{28}mimetypeapplication/x-krita": "a Krita document",
    rb"PK.{28}(?:\[Content_Types\]|_rels/|docProps/|mimetype)|\xd0\xcf\x11\xe0": "an office document",
    rb"PK\x03\x04|PK\x05\x06": "a zip archive",
    rb"Rar!|7z\xbc\xaf|\xfd7zXZ|BZh[1-9]|\x28\xb5\x2f\xfd": "a compressed archive",
    rb"....ftypcrx |FUJIFILMCCD-RAW|IIR[OS]|IIU\0|II\*\0.{4}CR\x02": "a camera raw file",
    rb"RIFF....WAVE|ID3|OggS|fLaC|....ftypM4A ": "a sound file",
    rb"RIFF....AVI ": "an AVI video",
    rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51": "a JPEG 2000 image",
    rb"II\xbc": "a JPEG XR image",
    rb"\0\x01\0\0\0|OTTO|ttcf|wOF[F2]": "a font",
    rb"\0\0[\1\2]\0[^\0]\0|icns": "an icon file",
    rb"P[1-7]\s": "a Netpbm image",
    rb"#\?(?:RADIANCE|RGBE)": "a Radiance HDR image",
    rb"DDS |\xabKTX": "a texture for games",
    rb"qoif": "a QOI image",
    rb"\xd7\xcd\xc6\x9a|.{40} EMF": "a Windows metafile",
    rb".{128}DICM": "a DICOM image",
    rb".{36}acsp": "an ICC profile",
    rb"\0\x05\x16\x07": "the hidden twin that macOS keeps beside a file",
    rb"version https://git-lfs": "a Git LFS pointer, whose file was not fetched",
    rb"data:[\w/+]*[;,]|iVBORw0KGg|/9j/": "an image in Base64, which must be decoded first",
    rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*"|\[\s*[\[{"])': "JSON",
}


def kind_of(data: bytes) -> str | None:
    start = data[:512]
    for pattern, kind in _KINDS.items():
        if re.match(pattern, start, re.DOTALL):
            return kind
    if re.search(rb"[\0-\x08\x0e-\x1f]", start):
        return None
    # It is often a file's name, sent in place of the file.
    words = re.match(rb"\s*([ -~]{1,40})", start)
    return f"text (it begins {words[1].decode()!r})" if words else "text"
