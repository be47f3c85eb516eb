;;; Telling who is who. Attackers and defenders all load this after their own rules.
;;;
;;; A figure that is not of one's own side is `unknown` until it has been attended to, and nobody fires at the unknown.
;;; These productions leave the nearest enemy in `visual`, where attention follows it.

(clear-all)

(define-model lookout
  (p find-stranger
     ?visual> unknown t enemy nil state free
     ?visual-location> - buffer full
     ==>
     +visual-location> relation unknown up t)

  (p identify
     =visual-location> - relation friend name =figure
     ?visual> enemy nil state free
     ==>
     +visual> isa move-attention object =figure)

  (p overlook-friend
     =visual-location> relation friend
     ?visual> unknown t state free
     ==>
     -visual-location>)

  (p find-enemy-again
     ?visual> enemy t buffer empty state free
     ==>
     +visual> isa move-attention object threat)

  (p find-lost-enemy
     ?visual> enemy t buffer failure state free
     ==>
     +visual> isa move-attention object threat)

  (p look-away-from-fallen
     =visual> up nil
     ==>
     -visual>)

  (p look-away-from-bystander
     =visual> - relation enemy
     ==>
     -visual>))
