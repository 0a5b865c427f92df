from agent_starter.cli import main

main()
