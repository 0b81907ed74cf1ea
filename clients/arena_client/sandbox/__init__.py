"""Runs submitted code, on Linux.

    caller ── starts ──> bubblewrap ──> template ── forks ──> supervisor ── forks ──> the bot
                         (once)                     (for each game or build)

bubblewrap shows the template only the environment and the builds. The template has Arena's client imported,
and never runs a bot's code. Each supervisor is process 1 of another full set of namespaces, in which it
leaves one build visible, and holds the bot to its limits. The programs that run there are in `inside`.

    async with Sandbox(folder, Environment.default(), hidden=[data_folder]) as sandbox:
        build = await sandbox.build(archive, core)
        game = SandboxedGame(sandbox, build, core, on_message)
        game.send(start)
        report = await game.run()
"""
