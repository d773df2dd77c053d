"""Sixteen threads through a layer that is built with ThreadSanitizer."""
import os
import subprocess

import support

PROGRAMS, SHIM, DRIVER = support.PATHS


class Threads(support.Case):
    def test_no_race_and_no_finding(self):
        # The driver is not instrumented, so its calls are ignored, but for an unlock that ends a destructor.
        rules = self.write("rules", "called_from_lib:libzert.so.1\n")
        env = {**os.environ, "ZE_ENABLE_VALIDATION_LAYER": "1", "ZE_ENABLE_ALT_DRIVERS": DRIVER,
               "TSAN_OPTIONS": f"halt_on_error=1 report_mutex_bugs=0 suppressions={rules}"}
        everything = [f"ZEL_ENABLE_{name}_CHECKER=1" for name in ["BASIC_LEAK", "EVENTS", "SYSTEM_RESOURCE_TRACKER"]]
        rounds = os.environ.get("ROUNDS", "20")
        for variables in [[], everything + ["ZEL_SYSTEM_RESOURCE_TRACKER_CSV=out.csv"]]:
            result = subprocess.run(["env", f"LD_PRELOAD={SHIM}", *variables, PROGRAMS, "threads", rounds],
                                    env=env, cwd=self.folder, capture_output=True, text=True)
            self.assertEqual((result.returncode, support.kinds(result) - {"warning"}), (0, set()), result.stderr)
            self.assertIn("Check balance", result.stderr)


support.main()
