"""From downloads and files to trees and word vectors. spaCy and pooch are imported only on use."""
