add_subdirectory(geometry)
add_subdirectory(script)

add_library(tripline STATIC
  absent/capture.c absent/correct.c absent/deferred.c absent/definitions.c absent/forget.c
  absent/identity.c absent/join.c absent/leave.c absent/parts.c absent/player_names.c
  absent/players.c absent/records.c absent/restore.c
  commands/agenda.c commands/change.c commands/configure.c commands/dispatch.c
  commands/interaction.c commands/lifecycle.c commands/movement.c commands/moves.c commands/names.c
  commands/query.c commands/receipts.c commands/spawn.c commands/state.c commands/survey.c
  commands/why.c
  motion/by_id.c motion/path.c motion/place.c motion/plan.c motion/track.c
  reload/patch.c reload/players.c reload/recast.c reload/reload.c reload/removed.c
  reload/revision.c
  rules/apply.c rules/candidate.c rules/contact.c rules/controller.c rules/filter.c rules/focus.c
  rules/graph.c rules/lua.c rules/press.c rules/reaction.c rules/settle.c rules/timer.c
  rules/trigger.c rules/upkeep.c rules/withdraw.c
  space/find.c space/grid.c space/index.c space/pair.c space/query.c space/seek.c
  space/lanes.c space/space.c
  state/absent.c state/agree.c state/announced.c state/told.c state/columns.c state/contacts.c
  state/gates.c state/load_entities.c
  state/parts.c state/restart.c state/save_entities.c state/saved.c state/sections.c state/waiting.c
  support/array.c support/atom.c support/budget.c support/heap.c support/pool.c support/table.c
  world/component.c world/costs.c world/describe.c world/entity.c world/family.c world/flat_keys.c
  world/hidden.c world/host.c world/ledger.c world/overrides.c
  world/load.c world/outfit.c world/snapshot.c world/traits.c world/world.c)
target_include_directories(tripline PUBLIC include PRIVATE . ${CGLM_INCLUDE_DIRS})
target_link_libraries(tripline PUBLIC tl_schema PRIVATE tl_geometry tl_script m)
# Scripts look at the room, and the room runs scripts.
target_link_libraries(tl_script PRIVATE tripline)
