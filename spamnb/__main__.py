from spamnb.cli.start import main

main()
