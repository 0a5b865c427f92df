"""A project with no kit, whose hooks are fired through the commands in a plugin's hooks.json."""

from support.wired import Project


class Plugged(Project):
    def __init__(self, folder, plugin):
        super().__init__(folder.path, {**folder.env, "CLAUDE_PLUGIN_ROOT": str(plugin)})
        self.plugin = plugin

    def json(self, name):
        if name == ".claude/settings.json":
            return self.plugin.json("hooks/hooks.json")
        return super().json(name)

    def type(self, name, text=""):
        fields = {"command_name": f"agent-starter:{name}", "command_args": text}
        return self.fire("UserPromptExpansion", **fields)
