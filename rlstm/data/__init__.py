"""From downloads and files to trees and word vectors. spaCy is imported only on use."""
