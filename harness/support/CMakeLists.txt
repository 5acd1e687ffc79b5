lanediff_library(support USES fmt::fmt Threads::Threads)
