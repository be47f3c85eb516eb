; Under :short-copy-names, a memory is named after its buffer's chunk unless its original had been copied before.
(clear-all)
(define-model namer
  (sgp :short-copy-names t)
  (chunk-type note tune)
  (define-chunks (plain tune 1) (copied tune 2)))
(copy-chunk copied)
(dolist (name '(plain copied))
  (set-buffer-chunk 'imaginal name)
  (clear-buffer 'imaginal))
(dm)
