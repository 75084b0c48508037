ra8_library(ra8_record ra8_model ra8_elf)
