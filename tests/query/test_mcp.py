"""The MCP server, through the official SDK's client, and with lines that no client would send."""

import json
import unittest
from pathlib import Path

import made_up
from harness import BIN, new_folder, ra8prof, tool


def session(*calls):
    return json.loads(
        tool("node", Path(__file__).parent / "mcp_client.mjs", BIN / "ra8prof", input=json.dumps(calls, default=str))
    )


class Server(unittest.TestCase):
    def test_every_tool_answers_as_the_command_does(self):
        device, older = made_up.device().save(), made_up.device(filter_work=50).save()
        budget = new_folder() / "budget.ini"
        budget.write_text("[total]\ninstructions = 2000\n")
        plain = ["summary", "timeline", "tracks", "load", "memory", "waits", "regions", "power", "findings"]
        calls = [
            ("load_profile", {"profile": device.path}, ["summary"]),
            *((name, {}, [name]) for name in plain),
            (
                "hotspots",
                {"top": 2, "metric": "time", "from": "1us"},
                "hotspots --top 2 --metric time --from 1us".split(),
            ),
            ("function", {"name": "copy"}, ["function", "copy"]),
            ("callgraph", {"name": "copy", "callers": True}, ["callgraph", "copy", "--callers"]),
            ("source", {"name": "app.c:3", "source_root": ["a"], "asm": False}, ["source", "app.c:3"]),
            ("check", {"budget": budget}, ["check", "--budget", budget]),
        ]
        talk = session(*(call[:2] for call in calls), ("diff", {"baseline": older.path, "fail_above": "1%"}))
        expected = [
            *(device.json(*call[2]) for call in calls),
            older.json("diff", device.path, "--fail-above", "1%", status=1),
        ]
        self.assertEqual([result["structuredContent"] for result in talk["results"]], expected)
        self.assertEqual([json.loads(result["content"][0]["text"]) for result in talk["results"]], expected)

        tools = {described["name"]: described for described in talk["tools"]}
        self.assertEqual(set(tools), {"diff", *(call[0] for call in calls)})
        self.assertTrue(all(described["annotations"]["readOnlyHint"] for described in tools.values()))
        self.assertEqual(tools["hotspots"]["inputSchema"]["properties"]["sort"]["enum"], ["self", "inclusive", "calls"])
        self.assertEqual(tools["function"]["inputSchema"]["required"], ["name"])

    def test_mistakes_are_explained_and_answers_are_bounded(self):
        page, deep = new_folder() / "page.html", made_up.recursion(3000).save().path
        mistakes = [
            ("hotspots", {}, "no profile is loaded"),
            ("summary", {"profile": page}, "page.html"),
            ("function", {"profile": deep, "name": "dwon"}, "the nearest: down"),
            ("function", {}, "name is required"),
            ("hotspots", {"top": "3"}, "must be a number"),
            ("hotspots", {"top": 1.5}, "top"),
            ("diff", {"baseline": deep, "html": page}, "no such argument"),
        ]
        *refused, unknown, tree, odd = session(
            *(mistake[:2] for mistake in mistakes),
            ("export", {}),
            ("callgraph", {"name": "main", "depth": 0}),
            ("hotspots", {"profile": made_up.hostile().save().path})
        )["results"]
        for result, (_, _, cause) in zip(refused, mistakes):
            self.assertTrue(result["isError"])
            self.assertIn(cause, result["content"][0]["text"])
        self.assertFalse(page.exists())
        self.assertEqual(unknown, {"code": -32602})
        self.assertEqual(
            (len(tree["structuredContent"]["nodes"]), tree["structuredContent"]["nodes_left_out"]), (200, 5801)
        )
        self.assertEqual(len(odd["structuredContent"]["functions"]), len(made_up.HOSTILE))

    def test_it_outlives_malformed_lines(self):
        lines = [
            b"{",
            b"\xff",
            b"[]",
            b"",
            b'{"id":1}',
            b'{"method":"notifications/x"}',
            b'{"id":"a","method":"x"}',
            b" " * (2 << 20) + b"1",
            b"[" * 100000,
            b'{"id":2,"method":"tools/call","params":{"name":"load","arguments":7}}',
            b'{"id":3,"method":"ping"}',
        ]
        replies = [json.loads(line) for line in ra8prof("mcp", stdin=b"\n".join(lines)).stdout.splitlines()]
        self.assertEqual(
            [(reply["id"], reply.get("error", {}).get("code")) for reply in replies],
            [
                (None, -32700),
                (None, -32700),
                (None, -32600),
                (1, -32600),
                ("a", -32601),
                (None, -32600),
                (None, -32700),
                (2, -32602),
                (3, None),
            ],
        )
