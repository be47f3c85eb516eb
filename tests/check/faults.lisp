;;; Each form has a fault for which ACT-R rejects, drops or ignores something, or merely warns.

(clear-all)

(define-model faults
  (sgp :esc t :anz 0.3 :lf fast)
  (chunk-type fact key value)
  (chunk-typ task step)
  (add-dm (one isa fact key 1 vlaue 2) (two isa fcat key 2))
  (p misnamed =gaol> key 1 ==> -goal>)
  (p unbound =goal> key =key ==> +retrieval> key =kye)
  (p no-arrow =goal> key 1)
  (spp missing :u 3))
