tl_add_folder(import/model USES src)
tl_add_folder(import/gltf USES import/model LINKS PkgConfig::SODIUM)
tl_add_folder(import/godot USES import/model)
tl_add_folder(import/quake USES import/model)
tl_add_folder(import/tiled USES import/model
              LINKS PkgConfig::EXPAT PkgConfig::SODIUM PkgConfig::ZLIB PkgConfig::ZSTD)
tl_add_folder(import/output USES import/model proto/formats/json)
tl_add_folder(import USES import/gltf import/godot import/output import/quake import/tiled)
