tl_add_suite(msgpack SOURCES msgpack.c samples.c
             LIBRARIES tl_proto_formats_msgpack tl_proto_formats_json PkgConfig::MSGPACK)
tl_add_suite(position SOURCES position.c samples.c
             LIBRARIES tl_proto_formats_msgpack tl_proto_formats_json m)
tl_add_suite(json SOURCES json.c samples.c LIBRARIES tl_proto_formats_json m)
tl_add_suite(world_file SOURCES world_file.c samples.c LIBRARIES tl_level tl_proto_formats_json)
tl_add_suite(world_file_faults SOURCES world_file_faults.c samples.c
             LIBRARIES tl_level tl_proto_formats_json)
