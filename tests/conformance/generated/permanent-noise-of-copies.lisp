; A copy of a chunk that has no permanent noise yet draws its own, and the original still has none.
(clear-all)
(define-model copier
  (sgp :esc t :pas 0.3 :seed (5 0))
  (chunk-type note tune)
  (add-dm (first tune 1) (second tune 2)))
(dotimes (i 3)
  (set-buffer-chunk 'retrieval 'first)
  (format t "~a~%" (no-output (sgp :seed))))
(sdp first :permanent-noise)
(set-buffer-chunk 'retrieval 'first)
(format t "~a~%" (no-output (sgp :seed)))
