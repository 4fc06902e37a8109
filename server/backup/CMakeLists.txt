add_library(tl_backup STATIC cluster_target.c copy.c folder_target.c source.c)
target_link_libraries(tl_backup PUBLIC tl_cluster)
