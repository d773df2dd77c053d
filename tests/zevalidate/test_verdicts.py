"""The layer's verdicts: on small programs, and on random graphs, whose truth is what the driver does with them."""
import json
import os
import random
import string
import subprocess

import support
from support import check

GRAPHS = int(os.environ.get("GRAPHS", 80))
STREAMS = "0123i"
TIMEOUT_NS = 4 * 10**6  # Longer than any timed sleep of the driver's threads.
NO_STALL = ["--stall=86400"]  # A starved process must not count as a stalled one.


class Phase:
    """Commands in an order in which they can run, so a correct program until it is damaged."""

    def __init__(self, generator, signaled):
        self.random = generator
        self.commands = []  # [stream, waits, operation, event]
        self.seen = {stream: set() for stream in STREAMS}  # The commands that come before each stream's next.
        self.signal = dict.fromkeys(signaled, set())  # Of each signaled event, the commands up to its signal.
        self.users = {event: set() for event in string.ascii_lowercase[:generator.randint(4, 16)]}
        for _ in range(generator.randint(3, 30)):
            self.add(generator.choice(STREAMS))

    def add(self, stream):
        seen, number = self.seen[stream], len(self.commands)
        free = [event for event, users in self.users.items() if users <= seen]
        resettable = [event for event in free if event in self.signal]
        seen.add(number)
        if resettable and self.random.random() < 0.3:
            event = self.random.choice(resettable)
            del self.signal[event]
            self.users[event] = {number}
            self.commands.append([stream, "", "!", event])
            return
        # A waiter must come after the reset that began the event's period.
        ready = [event for event in sorted(self.signal) if event in self.users and
                 all(user in seen for user in self.users[event] if self.commands[user][2] == "!")]
        waits = self.random.sample(ready, min(len(ready), self.random.choice([0, 1, 1, 2])))
        for event in waits:
            seen |= self.signal[event]
            self.users[event].add(number)
        event = self.random.choice([event for event in free if event not in self.signal] + [""])
        if event:
            self.signal[event] = set(seen)
            self.users[event].add(number)
        self.commands.append([stream, "".join(waits), self.random.choice(">="), event])

    def damage(self):
        """Drops a signal, adds a wait or moves a command. It may do no harm."""
        index = self.random.randrange(len(self.commands))
        command, how = self.commands[index], self.random.random()
        if command[2] == "!" or how < 0.25:
            self.commands.insert(self.random.randrange(len(self.commands)), self.commands.pop(index))
        elif how < 0.4:
            command[3] = ""
        else:
            command[1] += self.random.choice([later[3] for later in self.commands[index:]])

    def steps(self):
        """Each stream's commands are cut into lists, and the streams are submitted in any order."""
        pending = {stream: [] for stream in STREAMS}
        for stream, *parts in self.commands:
            lists = pending[stream]
            if not lists or self.random.random() < 0.4:
                lists.append(stream)
            lists[-1] += "".join(parts) + " "
        turns = [stream for stream, lists in pending.items() for _ in lists]
        self.random.shuffle(turns)
        return [pending[stream].pop(0) for stream in turns] + ["w"]


def graph(seed):
    """Returns the steps, and whether they are undamaged."""
    generator = random.Random(seed)
    steps = []
    for _ in range(generator.randint(1, 2)):
        steps += ["-" + event for event in string.ascii_lowercase[:16] if steps]
        early = generator.sample("abcd", generator.randint(0, 2))
        phase = Phase(generator, early)
        damage = generator.choice([0, 1, 2, 3])
        for _ in range(damage):
            phase.damage()
        steps += ["+" + event for event in early] + phase.steps()
        if damage:
            break
    return steps, not damage


class Verdicts(support.Case):
    def test_each_program_gets_its_verdict(self):
        listing = subprocess.run(support.PATHS[0], capture_output=True, text=True, check=True).stdout
        programs = [line.split() for line in listing.splitlines() if not line.endswith(" -")]
        self.assertGreaterEqual(len(programs), 50)
        for name, *verdict in programs:
            with self.subTest(name):
                self.assert_verdict(check(name, options=NO_STALL), *verdict)

    def test_a_hang_is_reported_exactly_when_the_driver_hangs(self):
        tally = dict.fromkeys(["finished", "deadlock", "never-signaled", "racy"], 0)
        for seed in range(GRAPHS):
            steps, undamaged = graph(seed)
            with self.subTest(seed=seed, steps=steps):
                result = check("steps", TIMEOUT_NS, *steps, options=[*NO_STALL, "--sarif=out"], cwd=self.folder)
                found = {finding["ruleId"] for finding in json.loads(self.read("out"))["runs"][0]["results"]}
                self.assertEqual(result.returncode, 2 if found else 0, result.stderr)
                self.assertLessEqual(found, set() if undamaged else {"deadlock", "never-signaled", "event-reuse"},
                                     result.stderr)
                if "event-reuse" in found:  # Whether it hangs may depend on a race.
                    tally["racy"] += 1
                    continue
                self.assertEqual(result.stdout == "hangs\n", bool(found), result.stderr)
                tally[min(found, default="finished")] += 1
        self.assertLess(tally["racy"], GRAPHS / 3, tally)
        self.assertTrue(tally["finished"] and tally["deadlock"] and tally["never-signaled"], tally)

    def test_two_drivers_and_the_tracing_layer(self):
        env = {"ZE_ENABLE_ALT_DRIVERS": ",".join(support.PATHS[1:]), "ZE_ENABLE_TRACING_LAYER": "1"}
        self.assert_verdict(support.zevalidate(support.PATHS[0], "resubmission_with_host_resets", env=env))
        result = support.zevalidate(support.PATHS[0], "two_signals_in_one_list", env=env)
        self.assert_verdict(result, "event-reuse")
        self.assertIn("in append_one", result.stderr)

    def test_a_long_cycle_is_found_without_recursion(self):
        self.assert_verdict(check("long_cycle", 100000), "deadlock")

    def test_a_chain_of_lists_is_followed_in_linear_memory(self):
        self.assert_verdict(check("long_chain", 4000, 3998), "destroy-in-use")
        result = check("long_chain", 4000, 3999)
        self.assert_verdict(result)
        first_half, second_half = map(int, result.stdout.split())
        self.assertLess(second_half, 2 * first_half)  # Quadratic growth gives three times.

    def test_memory_is_flat_in_a_steady_loop(self):
        result = check("steady_loop", os.environ.get("CALLS", 1000000))
        self.assert_verdict(result)
        halfway, end = map(int, result.stdout.split())
        print(f"resident KB: {halfway} halfway, {end} at the end")
        self.assertLess(end - halfway, 512)


support.main()
