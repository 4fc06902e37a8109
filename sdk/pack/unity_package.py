"""The tarball for Unity's package manager."""
import gzip
import io
import json
import pathlib
import tarfile
import uuid

import natives

SOURCE = natives.SDKS / "csharp/Tripline"
NAME = json.loads((SOURCE / "package.json").read_bytes())["name"]
IMPORTERS = {".cs": "MonoImporter", ".asmdef": "AssemblyDefinitionImporter",
             ".json": "PackageManifestImporter", ".md": "TextScriptImporter"}
PLUGIN_IMPORTER = """\
PluginImporter:
  externalObjects: {{}}
  serializedVersion: 2
  isPreloaded: 0
  isOverridable: 0
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {{}}
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: {cpu}
        DefaultValueInitialized: true
        OS: {editor}
  - first:
      Standalone: {player}
    second:
      enabled: 1
      settings:
        CPU: {cpu}
"""
# By the library's suffix. Unity's editors and desktop players do not run on Linux arm64.
PLUGINS = {".dll": {"editor": "Windows", "player": "Win64", "cpu": "x86_64"},
           ".so": {"editor": "Linux", "player": "Linux64", "cpu": "x86_64"},
           ".dylib": {"editor": "OSX", "player": "OSXUniversal", "cpu": "AnyCPU"}}

Path = pathlib.PurePosixPath


def assets(bundle: natives.Bundle) -> dict[Path, bytes]:
    files = {"package.json": (SOURCE / "package.json").read_bytes(),
             "Third Party Notices.md": bundle.notices}
    for source in *SOURCE.glob("*.cs"), *SOURCE.glob("*.asmdef"):
        files[f"Runtime/{source.name}"] = source.read_bytes()
    for source in SOURCE.glob("Samples~/*/*.cs"):
        files[source.relative_to(SOURCE).as_posix()] = source.read_bytes()
    for platform in "windows-x64", "linux-x64":
        library = bundle.libraries[platform]
        files[f"Runtime/Plugins/{platform}/{library.file}"] = library.content
    # One macOS player serves both CPUs, so its plug-in must too.
    files[f"Runtime/Plugins/macos/{natives.FILES['macos']}"] = natives.universal(
        [each.content for each in bundle.libraries.values() if each.system == "macos"])
    return {Path(name): content for name, content in files.items()}


def meta(path: Path, is_folder: bool) -> bytes:
    """Scenes refer to an asset by its GUID, so that depends on nothing but the path."""
    if is_folder:
        importer = "folderAsset: yes\nDefaultImporter:\n  externalObjects: {}\n"
    elif path.suffix in PLUGINS:
        importer = PLUGIN_IMPORTER.format(**PLUGINS[path.suffix])
    else:
        importer = f"{IMPORTERS[path.suffix]}:\n  externalObjects: {{}}\n"
    guid = uuid.uuid5(uuid.NAMESPACE_URL, f"Packages/{NAME}/{path}").hex
    return f"fileFormatVersion: 2\nguid: {guid}\n{importer}".encode()


def with_metas(files: dict[Path, bytes]) -> dict[Path, bytes]:
    """Unity cannot write to a tarball's package, and ignores an asset that has no .meta file. It
    warns of one for a folder that `~` hides."""
    folders = {folder for path in files for folder in path.parents[:-1]
               if not folder.name.endswith("~")}
    return files | {Path(f"{path}.meta"): meta(path, path in folders)
                    for path in (*files, *folders)}


def write(bundle: natives.Bundle, out: pathlib.Path) -> None:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for path, content in sorted(with_metas(assets(bundle)).items()):
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size, entry.mtime = len(content), natives.TIMESTAMP
            tar.addfile(entry, io.BytesIO(content))
    (out / f"{NAME}-{natives.VERSION}.tgz").write_bytes(
        gzip.compress(packed.getvalue(), 6, mtime=0))
