(clear-all)
(define-model named-by-nil
  (sgp :esc t :bll 0.5)
  (add-dm (kept name 1))
  (p idle ==>))

(print (list (spp nil :u 3) (spp nil) (sdp nil :reference-count 3) (sdp nil)))
(terpri)
