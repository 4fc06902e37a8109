add_library(tl_import STATIC
  fields.c import.c job.c properties.c summary.c things.c
  gltf/affine.c gltf/buffers.c gltf/meshes.c gltf/physics.c gltf/scene.c gltf/shapes.c
  quake/brush.c quake/entities.c quake/syntax.c
  tiled/library.c tiled/map.c tiled/shapes.c tiled/tmx.c tiled/xml.c
  world/edit.c world/merge.c world/outline.c world/write.c)
target_link_libraries(tl_import PUBLIC tl_server_parts
  PRIVATE tripline tl_geometry tl_json tl_yaml PkgConfig::EXPAT PkgConfig::SODIUM PkgConfig::YAML)
