ra8_library(ra8_system ra8_isa ra8_support)
