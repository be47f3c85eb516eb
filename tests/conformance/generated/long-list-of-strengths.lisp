; sdp breaks a long list of strengths as the Lisp printer does.
(clear-all)
(define-model grocer
  (sgp :esc t :mas 3)
  (chunk-type basket a b c d e)
  (define-chunks artichoke beetroot cauliflower dandelion elderberry)
  (add-dm (order a artichoke b beetroot c cauliflower d dandelion e elderberry)))
(sdp order)
