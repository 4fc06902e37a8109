"""Godot's own analyser is the linter and the type checker, with its warnings made errors."""
import unittest

import projects

WARNINGS = """
    assert_always_false assert_always_true confusable_capture_reassignment confusable_identifier
    confusable_local_declaration confusable_local_usage deprecated_keyword empty_file
    enum_variable_without_default incompatible_ternary int_as_enum_without_cast
    int_as_enum_without_match integer_division missing_tool narrowing_conversion redundant_await
    redundant_static_unload shadowed_global_identifier shadowed_variable
    shadowed_variable_base_class standalone_expression standalone_ternary static_called_on_instance
    unassigned_variable unassigned_variable_op_assign unreachable_code unreachable_pattern
    unsafe_method_access unsafe_property_access unsafe_void_return untyped_declaration
    unused_local_constant unused_parameter unused_private_class_variable unused_signal
    unused_variable""".split()
# By default, Godot says nothing about scripts under addons/.
STRICT = "config_version=5\n[debug]\ngdscript/warnings/directory_rules={}\n" + "".join(
    f"gdscript/warnings/{warning}=2\n" for warning in WARNINGS)


class Types(unittest.TestCase):
    def project(self, *paths):
        project = projects.Project(projects.HERE / "check_scripts.gd", *paths, settings=STRICT)
        self.addCleanup(project.close)
        return project

    def test_the_add_on_and_the_sample_have_types_and_no_warnings(self):
        project = self.project(projects.SDK / "dungeon").scan()
        self.assertEqual(int(project.run("-s", "check_scripts.gd")),
                         len(list(project.path.rglob("*.gd"))))
        project.write("addons/tripline/untyped.gd", "var speed = 1\n")
        errors = project.attempt("-s", "check_scripts.gd").stderr
        self.assertIn('"speed" has no static type', errors)


if __name__ == "__main__":
    unittest.main()
