# What does not run under Wine, and why. The folders abi and packages are about ELF and Debian, plugins/redis starts a
# server for Linux, and faults needs signals, mounts and limits on processes. So do host/core/platform, host/frontends/cli and
# formats, or they use the sandbox of faults. host/devices needs the DRM shim, and no test with a DRIVER runs.
# The folders signature, download and catalog of host/tools, and the test signed_sets, start minisign or nginx, or use that
# sandbox. package_test.py signs a set and publishes a catalog.

set(programs_left_out
    ready_path    # It forbids system calls with seccomp.
    real_games    # Games for Linux.
    window        # It drives an X server with xdotool.
    recipe_builds # Its steps are shell scripts. package_test.py builds recipes.
    bundle        # It repacks with tar and sh. package_test.py makes and installs a bundle.
    payoff        # It reads /proc, makes links and starts redis-server.
    ended_threads # It ends threads from a signal handler.
    # These five are not ported yet. They start sh, sed, taskset or redis-server, and name games without ".exe".
    # package_test.py plays under the layer, and checks the plugins.
    conformance
    figures
    first_play
    layered
    parallel_compile
)
set(helpers_left_out
    kill_at_call           # For LD_PRELOAD.
    test_plugin_unresolved # A DLL with a missing symbol does not link.
)

# leave_out(PROGRAM SUITE/CASE...)
macro(leave_out program)
    list(APPEND cases_left_out_of_${program} ${ARGN})
endmacro()

# They make symbolic links, which neither this C++ library nor Wine 8 can.
leave_out(config editing/the_file_keeps_its_mode_and_its_link_and_is_replaced_whole)
leave_out(deploy deploy/a_wrong_call_is_refused_before_anything_is_copied)
leave_out(command the_command/scan_lists_each_place_and_goes_on_past_a_link_loop)
leave_out(plugins each_broken_file_is_refused_with_its_cause_and_the_others_load the_first_plugin_of_a_kind_and_name_wins)
leave_out(recipe_parts publishing/an_archive_is_unpacked_as_it_is_listed)
leave_out(precompile a_games_files_cannot_include_the_players)
leave_out(scan files/a_walk_names_what_it_steps_over_and_goes_on
          files/a_walk_names_a_link_that_leads_out_and_follows_one_that_the_user_names
          containers/a_sibling_that_is_a_link_out_of_the_folder_is_not_read)
leave_out(swapping swapping/an_ini_behind_a_link_is_followed)
leave_out(console console_game/one_play_serves_the_next_translator_and_another_machine)

# File modes and users.
leave_out(cache_plugins the_sqlite_cache/entries_last_in_folders_that_only_the_user_can_read
          the_sqlite_cache/a_folder_that_cannot_be_written_is_named)
leave_out(deploy deploy/enabling_saves_the_ini_and_edits_it_once
          deploy/a_copy_that_was_tampered_with_is_named_and_neither_replaced_nor_enabled)
leave_out(precompile games_have_private_caches_of_their_own_and_memory_keeps_nothing)
leave_out(upkeep a_cache_folder_that_was_there_before_becomes_private)

# Signals, named pipes, limits on a file's size, and LD_PRELOAD.
leave_out(cache_plugins the_sqlite_cache/a_full_disk_fails_one_whole_put_and_names_the_file)
leave_out(command the_command/no_ini_is_put_in_the_place_of_a_pipe)
leave_out(deploy deploy/a_full_disk_leaves_no_part_of_a_version deploy/a_kill_at_any_point_leaves_the_old_state_or_the_new)
leave_out(faults faults/ctrl_c_keeps_what_is_done_and_the_next_run_goes_on faults/a_full_disk_ends_the_run_at_once)
leave_out(report report_page/only_a_file_is_replaced_by_the_page)
leave_out(scheduling scheduling/a_list_has_state_and_areas_but_no_code_and_importing_takes_the_union)
leave_out(store store_promises/a_failed_write_is_logged_once_and_fails_the_flush)

# They run or read programs of Linux. package_test.py looks at the exports, moves the install, and takes Warzone 2100.
leave_out(command the_command/scan_finds_the_modules_inside_real_binaries
          the_command/libpreheat_exports_its_api_alone_and_brings_no_library)
leave_out(deploy deploy/an_archive_is_reproducible_and_never_replaced)
leave_out(dxbc dxbc/real_programs_are_precompiled_without_a_word_from_the_library_or_the_validation_layer)
leave_out(precompile a_real_game_is_built_once_and_its_opengl_shaders_are_named
          a_program_inside_a_larger_file_is_named_with_its_place
          an_archive_that_is_scanned_alone_includes_only_its_own_entries)
leave_out(recipe_parts publishing/a_files_hash_is_that_of_sha256sum_at_the_edges_of_a_read
          publishing/a_sparse_file_keeps_the_hole_at_its_end)
leave_out(sample_game sample_game/the_game_runs_in_a_window_and_without_a_usable_cache)
leave_out(scan scanner/real_files_give_their_known_programs files/an_entry_is_read_as_tar_would_leave_it)
leave_out(sdk each_shipped_plugin_exports_only_its_entry)

# They expect Linux's paths or line ends, or names that Windows does not allow.
leave_out(config configuration/a_path_starts_where_it_was_given_and_has_no_escapes
          configuration/each_source_overrides_those_after_it
          editing/any_value_in_any_ini_reads_back_and_disturbs_no_other)
leave_out(embedding the_page_of_c_in_the_manual_is_the_example_and_plays)
leave_out(fossilize steams_archives_are_found_by_app_id_in_any_library)
leave_out(recipe_parts publishing/a_stored_manifest_comes_back_equal_and_names_no_path_outside)
leave_out(report report_page/names_from_a_game_stay_text)
leave_out(scan files/a_name_in_another_case_is_taken_only_if_it_is_the_only_one)

# Windows does not let a loaded DLL be replaced.
leave_out(plugins old_code_never_takes_the_identity_of_the_file_that_replaced_it)
# Its two broken files get one message there, which is logged once.
leave_out(swapping swapping/a_new_plugin_file_takes_over_and_a_broken_one_does_not)
# Under Wine it takes too long, and has not been seen to end.
leave_out(swapping swapping/a_thousand_swaps_during_play_lose_nothing_and_leave_no_old_library_mapped)

# SQLite takes paths of another length there.
leave_out(cache_plugins the_sqlite_cache/a_path_that_is_too_long_for_sqlite_is_named_as_that)
