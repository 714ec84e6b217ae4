from coverhart.cli import main

main()
