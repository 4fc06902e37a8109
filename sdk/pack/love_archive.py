"""The archive for LÖVE: one folder `tripline` that works on every platform."""
import pathlib
import time
import zipfile

import natives


def write(bundle: natives.Bundle, out: pathlib.Path) -> None:
    files = {path.name: path.read_bytes() for path in natives.SDKS.glob("lua/tripline/*.lua")}
    files["NOTICES.txt"] = bundle.notices
    for platform, library in bundle.libraries.items():
        files[f"lib/{platform}/{library.file}"] = library.content
    with zipfile.ZipFile(out / f"tripline-love-{natives.VERSION}.zip", "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(f"tripline/{name}", time.gmtime(natives.TIMESTAMP)[:6])
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
