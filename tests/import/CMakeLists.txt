foreach(subject flags gltf godot manual merge output quake quake_movers remerge tiled
                tiled_paths tiled_walls)
  tl_add_python_test(import_${subject} test_${subject}.py)
endforeach()
