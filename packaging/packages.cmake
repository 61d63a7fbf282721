# What is installed beside the programs.
install(DIRECTORY packaging/systemd/ DESTINATION share/systemd/user)
install(FILES LICENSE config/preheat.ini DESTINATION share/doc/preheat)
