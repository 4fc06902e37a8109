foreach(subject gltf manual merge output quake tiled)
  tl_add_python_test(import_${subject} test_${subject}.py)
endforeach()
