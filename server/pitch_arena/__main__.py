from pitch_arena.cli import main

main()
