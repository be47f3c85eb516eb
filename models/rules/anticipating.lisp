;;; placeholder
