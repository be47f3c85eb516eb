; Under :ncnar nil, a memory stops taking merges once a name in its slots has merged away.
(clear-all)
(define-model archivist
  (sgp :esc t :bll 0.5 :ncnar nil)
  (chunk-type card rank holds)
  (add-dm (ace rank 1))
  (define-chunks (twin rank 1))
  (add-dm (sleeve holds twin)))
(merge-dm-chunks twin)
(dotimes (i 2)
  (set-buffer-chunk 'imaginal (first (define-chunks (holds ace))))
  (clear-buffer 'imaginal))
(sdp :reference-count)
