ra8_add_folder(model record store query export cli)
