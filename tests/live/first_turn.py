"""The turn with which the tests of Gemini CLI and of its fork, Qwen Code, begin."""


def approve_answer_and_reject(agent, tools, build):
    """It begins with the agent asking to run `build`."""
    agent.approve()
    build.wait_until_running()
    agent.expect_to_stay(state="working", activity="running", waits_visible=True)
    build.finish(3)
    agent.reply(tools.ask("Which colour?", "Red", "Blue"))
    agent.expect(state="needs_you", attention={"kind": "question", "detail": "Which colour?"}, tool_failures=1)
    agent.pane.see("Blue")
    agent.press_when_settled("Enter")
    agent.reply(tools.run("touch red"))
    agent.reject()
    agent.expect(state="interrupted", turns=1, tool_calls=3)
    agent.expect_events("result", {"outcome": "failed", "exit_code": 3}, {"outcome": "ok"}, {"outcome": "rejected"})
